// Weighted least squares by forward selection, on a Cholesky factor that grows a column at a time. Only the chosen
// columns' products with the others are ever computed.

import { MAX_TERMS } from "../../model/sums.ts";

export const MAX_FIT_ROWS = 1 << 15;
export const MAX_FIT_COLUMNS = 64;

/** Added to each column's sum of squares, as a share of it, so that two near copies get no huge coefficients. */
const RIDGE = 0.002;

/** A caller fills these: the columns one after another, and by row a weight and a response. Fitting overwrites them. */
const design = new Float64Array(MAX_TERMS * MAX_FIT_ROWS);
const weights = new Float64Array(MAX_FIT_ROWS);
const responses = new Float64Array(MAX_FIT_ROWS);
export const fitBuffers = { design, weights, responses };

const roots = new Float64Array(MAX_FIT_ROWS);
const means = new Float64Array(MAX_FIT_COLUMNS);
/** Per column, what the chosen columns leave of its sum of squares, and of its product with the response. */
const squares = new Float64Array(MAX_FIT_COLUMNS);
const products = new Float64Array(MAX_FIT_COLUMNS);
/** A row for each chosen column. */
const factor = new Float64Array(MAX_TERMS * MAX_FIT_COLUMNS);

/** Subtracts the column's mean, and multiplies each row by the root of its weight. The weights add up to 1. */
function centreColumn(column: number, rows: number): void {
  const first = Math.imul(column, rows);
  let mean = 0;
  for (let row = 0; row < rows; row++) mean += weights[row] * design[(first + row) | 0];
  let square = 0;
  let product = 0;
  for (let row = 0; row < rows; row++) {
    const value = (design[(first + row) | 0] - mean) * roots[row];
    design[(first + row) | 0] = value;
    square += value * value;
    product += value * responses[row];
  }
  means[column] = mean;
  // Values are whole numbers, so a column that varies by less than this is constant but for rounding.
  squares[column] = square > 1e-6 ? square * (1 + RIDGE) : 0;
  products[column] = product;
}

function dotColumns(first: number, second: number, rows: number): number {
  let even = 0;
  let odd = rows & 1 ? design[first + rows - 1] * design[second + rows - 1] : 0;
  for (let row = 1; row < rows; row += 2) {
    even += design[(first + row - 1) | 0] * design[(second + row - 1) | 0];
    odd += design[(first + row) | 0] * design[(second + row) | 0];
  }
  return even + odd;
}

export class ForwardSelection {
  /** The chosen columns, in order. */
  readonly chosen: number[] = [];
  /** The weighted mean of the squared residuals, with the chosen columns. */
  residual = 0.5;
  private readonly mean: number;
  private readonly rows: number;
  private readonly columns: number;
  /** Per chosen column, its part of the response. */
  private readonly parts: number[] = [];
  private factored = 0;

  constructor(rows: number, columns: number) {
    this.rows = rows;
    this.columns = columns;
    let total = 0;
    let mean = 0;
    let residual = 0;
    for (let row = 0; row < rows; row++) total += weights[row];
    for (let row = 0; row < rows; row++) {
      weights[row] /= total;
      mean += weights[row] * responses[row];
    }
    for (let row = 0; row < rows; row++) {
      roots[row] = Math.sqrt(weights[row]);
      responses[row] = (responses[row] - mean) * roots[row];
      residual += responses[row] * responses[row];
    }
    this.mean = mean;
    this.residual = residual;
    for (let column = 0; column < columns; column++) centreColumn(column, rows);
  }

  /** Takes the last chosen column out of the others. It waits until they are needed, since the last never is. */
  private eliminate(): void {
    const { chosen, rows, columns, factored: step } = this;
    if (step === chosen.length) return;
    const pivot = chosen[step];
    const row = step * MAX_FIT_COLUMNS;
    for (let column = 0; column < columns; column++) {
      if (squares[column] <= 0) continue;
      let product = dotColumns(pivot * rows, column * rows, rows);
      for (let above = 0; above < row; above += MAX_FIT_COLUMNS)
        product -= factor[above + pivot] * factor[above + column];
      const entry = product / factor[row + pivot];
      factor[row + column] = entry;
      squares[column] -= entry * entry;
      products[column] -= entry * this.parts[step];
    }
    this.factored++;
  }

  /** What `column` would take off the residual. It is 0 for one that is chosen, or constant. */
  gainOf(column: number): number {
    this.eliminate();
    return squares[column] > 0 ? (products[column] * products[column]) / squares[column] : 0;
  }

  bestColumn(): number {
    let best = 0;
    for (let column = 1; column < this.columns; column++) if (this.gainOf(column) > this.gainOf(best)) best = column;
    return best;
  }

  /** Chooses `column`, if it gains more than `minGain`. */
  add(column: number, minGain = 0): boolean {
    const gain = this.gainOf(column);
    if (!(gain > minGain)) return false;
    const root = Math.sqrt(squares[column]);
    factor[this.chosen.length * MAX_FIT_COLUMNS + column] = root;
    this.chosen.push(column);
    this.parts.push(products[column] / root);
    this.residual -= gain;
    squares[column] = 0;
    return true;
  }

  /** A coefficient for each chosen column. */
  solve(): { coefficients: number[]; intercept: number } {
    const { chosen } = this;
    const coefficients = this.parts.slice();
    let intercept = this.mean;
    for (let step = chosen.length - 1; step >= 0; step--) {
      const row = step * MAX_FIT_COLUMNS;
      for (let later = step + 1; later < chosen.length; later++)
        coefficients[step] -= factor[row + chosen[later]] * coefficients[later];
      coefficients[step] /= factor[row + chosen[step]];
      intercept -= coefficients[step] * means[chosen[step]];
    }
    return { coefficients, intercept };
  }
}
