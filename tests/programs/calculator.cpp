// Evaluates one expression many times. Its call graph has a cycle (sum, product, factor), direct
// recursion (power), and two functions of one name (the destructors of Meter).
#include <cstdio>

static double settle(double value, int rounds) {
    volatile double result = value;
    for (int round = 0; round < rounds; round++) result = (result + value) / 2;
    return result;
}

double power(double base, int exponent) {
    return exponent == 0 ? 1 : settle(base, 3000) * power(base, exponent - 1);
}

double sum(const char *&text);

double factor(const char *&text) {
    double value = *text++ == '(' ? sum(text) : text[-1] - '0';
    if (*text == ')' && text[-1] == ' ') text++;
    if (*text != '^') return settle(value, 1000);
    text += 2;
    return power(value, text[-1] - '0');
}

double product(const char *&text) {
    double value = factor(text);
    while (*text == '*') value *= factor(++text);
    return value;
}

double sum(const char *&text) {
    double value = product(text);
    while (*text == '+') value += product(++text);
    if (*text == ' ') text++;
    return value;
}

struct Meter {
    virtual ~Meter() {
        for (volatile int tick = 0; tick < 20000; tick = tick + 1) {}
    }
};

int main() {
    double total = 0;
    for (int run = 0; run < 5000; run++) {
        Meter *meter = new Meter;
        const char *text = "2*(3+4^3 )+5";
        total += sum(text);
        delete meter;
    }
    std::printf("%g\n", total);
}
