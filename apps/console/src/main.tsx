import { createRoot } from "react-dom/client";
import "./frame/base.css";
import "./parts/parts.css";
import { Console } from "./frame/console.tsx";

createRoot(document.getElementById("console") as HTMLElement).render(<Console />);
