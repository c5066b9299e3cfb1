import { predict } from "./generated/weather.ts";

/** An empty field is NaN, which the predictor takes as missing. */
function reading(id: string): number {
  return Number.parseFloat((document.getElementById(id) as HTMLInputElement).value);
}

function show(): void {
  (document.querySelector("output") as HTMLOutputElement).textContent = predict({
    precipitation: reading("precipitation"),
    temp_max: reading("temp_max"),
    temp_min: reading("temp_min"),
    wind: reading("wind"),
  });
}

document.addEventListener("input", show);
show();
