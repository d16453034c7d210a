// The button that turns the page from the system's colours to the others.

// The choice lasts from one page to the next in a tab. A browser may refuse to keep it.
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
