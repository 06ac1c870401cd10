// Work for V8's profiler: recursion, garbage, and two functions without a name.
function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function sortWords(count) {
  const words = Array.from({ length: count }, (_, i) => ((i * 7919) % count).toString(36));
  return words.sort((a, b) => (a < b ? -1 : 1)).length;
}

console.log(fib(32), sortWords(100000));
