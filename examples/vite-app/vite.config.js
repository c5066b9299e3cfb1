import espalier from "espalier/plugin";

export default { plugins: [espalier.vite()] };
