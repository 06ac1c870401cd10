"""Work for Python's profilers: recursion and a generator."""


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def sum_squares(count):
    return sum(i * i for i in range(count))


print(fib(31), sum_squares(4_000_000))
