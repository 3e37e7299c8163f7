// Dialogs: a sheet from the foot of a phone's screen, a centred panel on a desktop.

import { h } from "../core/dom.js";
import { button, buttons, form, iconButton, submitButton } from "./controls.js";

/** Shows `content(close)`. Resolves to what `close` was given, or to undefined when dismissed. */
export function sheet(title, content) {
  return new Promise((resolve) => {
    function close(answer) {
      resolve(answer);
      dialog.remove();
      opener?.focus({ preventScroll: true });
    }
    const opener = document.activeElement;
    const dialog = h(
      "dialog.sheet",
      {
        "aria-label": title,
        onclose: () => close(),
        onmousedown: (event) => event.target === dialog && close(), // the backdrop
      },
      h(
        "div.stack",
        h(
          "header",
          h("h2.grow", title),
          iconButton("close", "Close", () => close()),
        ),
        content(close),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** Resolves to true once `submit(values)` has succeeded. */
export function formSheet(title, fields, label, submit, variant = "primary") {
  return sheet(title, (close) =>
    form(
      async (values) => {
        await submit(values);
        close(true);
      },
      fields,
      buttons(
        button("Cancel", () => close()),
        submitButton(label, variant),
      ),
    ),
  );
}

/** Ask before something drastic, and do it. */
export function confirmSheet(title, consequence, label, action) {
  return formSheet(title, h("p.muted", consequence), label, action, "primary.danger");
}
