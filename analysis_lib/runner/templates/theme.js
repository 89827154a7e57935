"use strict";
// The reader's system chooses light or dark, until they press the button. Some browsers refuse to store that.
const root = document.documentElement;
try { root.dataset.theme = localStorage.casebookTheme ?? ""; } catch {}
addEventListener("DOMContentLoaded", () => {
  const button = document.getElementById("theme");
  if (!button) return;
  button.hidden = false;
  button.onclick = () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    try { localStorage.casebookTheme = root.dataset.theme; } catch {}
  };
});
