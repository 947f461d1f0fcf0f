import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Answer, Heading, Verbatim } from "../parts/parts.tsx";
import { send } from "./client.ts";

export const isRaw = (path: string): boolean => /^\/(api\/(?!events)|openapi\.json$|metrics$)/.test(path);

/** An address that is typed in carries no session, so with a token the server sends the console, which asks for it. */
export function RawView(): ReactNode {
  const url = location.pathname + location.search;
  const { data, failureReason } = useQuery({
    queryKey: ["raw", url],
    queryFn: async ({ signal }) => (await send(url, { signal })).text(),
  });
  return (
    <>
      <Heading title={location.pathname} />
      <Answer to={{ answer: data, error: failureReason?.message, isStale: false }}>
        {(text) => <Verbatim label="Answer" text={text} />}
      </Answer>
    </>
  );
}
