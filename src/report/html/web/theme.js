// The button that switches between the light and dark themes. The default follows the system.

// The choice is kept for all pages in the same tab. The browser may refuse to store it.
function rememberedTheme(chosen) {
  try {
    if (chosen) sessionStorage.wheelmillTheme = chosen;
    return sessionStorage.wheelmillTheme;
  } catch {
    return chosen;
  }
}

function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = rememberedTheme();
  const isDark = () => (chosen ? chosen === "dark" : system.matches);
  const show = () => {
    document.documentElement.style.colorScheme = chosen ?? "";
    find("#theme").textContent = isDark() ? "Light" : "Dark";
  };
  find("#theme").onclick = () => {
    chosen = rememberedTheme(isDark() ? "light" : "dark");
    show();
  };
  system.onchange = show;
  show();
}
