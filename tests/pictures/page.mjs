// The html report as a reader meets it. usage: node page.mjs PRINT_SCENE STEPTRACE
import { finish } from "./reader.mjs";

await import("./page-sections.mjs");
await import("./page-moves.mjs");
await import("./page-media.mjs");
await finish();
