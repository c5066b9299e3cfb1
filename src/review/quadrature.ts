// Gauss-Legendre quadrature on (0, 1), for TreeSHAP.

/** Points in (0, 1) whose weighted sum of any polynomial below degree `2 * points.length` is its integral there. */
export interface Quadrature {
  readonly points: Float64Array;
  readonly weights: Float64Array;
}

/** The Legendre polynomial of `degree` at `x`, and its slope. */
function legendre(degree: number, x: number): { value: number; slope: number } {
  let lower = 1;
  let value = x;
  for (let k = 2; k <= degree; k++) [lower, value] = [value, ((2 * k - 1) * x * value - (k - 1) * lower) / k];
  return { value, slope: (degree * (x * value - lower)) / (x * x - 1) };
}

function solve(count: number): Quadrature {
  const points = new Float64Array(count);
  const weights = new Float64Array(count);
  for (let index = 0; index < count; index++) {
    // Newton's method from the usual estimate, rounded so that an engine's own cosine cannot show in the result.
    let root = Math.fround(Math.cos((Math.PI * (index + 0.75)) / (count + 0.5)));
    for (let step = 0; step < 6; step++) {
      const { value, slope } = legendre(count, root);
      root -= value / slope;
    }
    const { slope } = legendre(count, root);
    points[index] = (1 - root) / 2;
    weights[index] = 1 / ((1 - root * root) * slope * slope);
  }
  return { points, weights };
}

const solved: Quadrature[] = [];

export function gaussLegendre(count: number): Quadrature {
  solved[count] ??= solve(count);
  return solved[count];
}
