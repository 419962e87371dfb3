/** The last index from 0 to count - 1 whose value is at most `target`, or -1. Values must rise. */
export function lastAtOrBefore(count, valueAt, target) {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (valueAt(middle) <= target) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
