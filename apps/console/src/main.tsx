import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import "./frame/base.css";
import "./parts/parts.css";
import { client } from "./frame/client.ts";
import { Console } from "./frame/console.tsx";
import { keepScrollPositions } from "./frame/scroll.ts";

keepScrollPositions();
createRoot(document.getElementById("console") as HTMLElement).render(
  <QueryClientProvider client={client}>
    <Console />
  </QueryClientProvider>,
);
