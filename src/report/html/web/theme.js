// The button that turns the page from the system's colours to the others.

function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = null;
  const isDark = () => (chosen ? chosen === "dark" : system.matches);
  const show = () => {
    document.documentElement.style.colorScheme = chosen ?? "";
    find("#theme").textContent = isDark() ? "Light" : "Dark";
  };
  find("#theme").onclick = () => {
    chosen = isDark() ? "light" : "dark";
    show();
  };
  system.onchange = show;
  show();
}
