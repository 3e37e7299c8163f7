// Letting this browser in.

import { get, post } from "../core/api.js";
import { asset, fill, h } from "../core/dom.js";
import { forgetResults } from "../core/outbox.js";
import { field, form, submitButton } from "../parts/controls.js";

/** The code in a pairing link, which is taken out of the address bar and the history. */
function takeOfferedCode() {
  const code = new URLSearchParams(location.hash.slice(1)).get("pair");
  if (code) history.replaceState(null, "", "#/");
  return code;
}

/** Resolves once this browser is paired, asking for the token in `main` if need be. */
export async function pair(main) {
  const code = takeOfferedCode();
  let failure;
  if (code) await post("/api/pair", { token: code }).catch((error) => (failure = error.message));
  const { paired } = await get("/api/pair").catch(() => ({ paired: true })); // the pages report a lost connection
  if (paired) return;
  await forgetResults().catch(() => {}); // a browser without storage holds none
  await new Promise((resolve) => {
    const tokenForm = form(
      ({ token }) => post("/api/pair", { token: token.trim() }).then(resolve),
      field("Or enter the token", "token", {
        type: "password",
        required: true,
        autocomplete: "current-password",
        hint: [h("code", "coverfinder token"), " shows it, and the QR code again."],
      }),
      submitButton("Pair this device"),
    );
    tokenForm.querySelector(".form-error").textContent = failure ?? "";
    const logo = h("img", { src: asset("icon.svg"), alt: "", width: 72, height: 72 });
    const how = "Point your phone’s camera at the QR code that coverfinder printed when it started.";
    fill(main, h("div.pairing.stack", logo, h("h1", "Welcome to coverfinder"), h("p.muted", how), tokenForm));
  });
}
