# From the repository's root:
#   npm pack && docker build -f infra/Dockerfile -t tenure .
FROM node:22-bookworm-slim

# tini passes signals on, and collects the processes that a job leaves behind.
RUN apt-get update \
    && apt-get install -y --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/*

ARG TARBALL=tenure-*.tgz
COPY ${TARBALL} /tmp/tenure.tgz
RUN npm install --global /tmp/tenure.tgz \
    && npm cache clean --force \
    && install -d -o node -g node -m 700 /var/lib/tenure \
    && install -d -o node -g node /work

USER node
ENV TENURE_HOME=/var/lib/tenure
VOLUME /var/lib/tenure
WORKDIR /work

ENTRYPOINT ["tini", "--", "tenure"]
CMD ["--help"]
