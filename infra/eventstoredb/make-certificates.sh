#!/usr/bin/env bash
# Makes a CA and a certificate for each node of compose.cluster.yaml. What exists already is kept.
# Usage: make-certificates.sh [NAME_OR_ADDRESS...]   the names by which other machines reach this one
# CERTS is the folder to fill (default: certs, beside this script), and NODES their number (default: 3).
set -euo pipefail

certs=${CERTS:-$(dirname "$0")/certs}
names="DNS:localhost,IP:127.0.0.1"
for name in "$@"; do
  if [[ $name =~ ^[0-9.]+$ || $name == *:* ]]; then names+=",IP:$name"; else names+=",DNS:$name"; fi
done

# The keys must be readable by the containers' user, so it is this folder that keeps other users out.
mkdir -p "$certs"
chmod 700 "$certs"
cd "$certs"
umask 022

# The CA's key stays outside ca/, which the containers see.
if [[ ! -f ca/ca.crt ]]; then
  mkdir -p ca
  openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj "/CN=Tenure EventStoreDB CA" \
    -addext "keyUsage=critical,keyCertSign,cRLSign" -keyout ca.key -out ca/ca.crt
fi

for node in $(seq "${NODES:-3}"); do
  [[ -f node$node/node.crt ]] && continue
  mkdir -p "node$node"
  # Nodes know each other by their common name, and show the certificate both as server and as client.
  openssl req -new -newkey rsa:2048 -nodes -subj "/CN=eventstoredb-node" -keyout "node$node/node.key" |
    openssl x509 -req -days 825 -CA ca/ca.crt -CAkey ca.key -CAcreateserial -CAserial ca.srl \
      -out "node$node/node.crt" -extfile <(printf '%s\n' \
        "basicConstraints=critical,CA:FALSE" \
        "keyUsage=critical,digitalSignature,keyEncipherment" \
        "extendedKeyUsage=serverAuth,clientAuth" \
        "subjectAltName=$names,IP:172.30.240.1$node")
  chmod 644 "node$node/node.key"
done

echo "Give clients $PWD/ca/ca.crt as tlsCAFile."
