// Spends its time in known places: `blur` under `poster`, in code that is inlined into it, and less
// under `thumbnail`. With a library as its argument it also forks, execs and calls into that.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned pixel;

static inline __attribute__((always_inline)) void mix(int times) {
    for (int i = 0; i < times; i++) pixel = pixel * 31 + i;
}

__attribute__((noinline)) void blur(int rows) {
    volatile int left = rows;
    while (left-- > 0) mix(100000);
}

__attribute__((noinline)) void poster(void) {
    blur(900);
    pixel++;
}

__attribute__((noinline)) void thumbnail(void) {
    blur(100);
    pixel++;
}

int main(int argc, char **argv) {
    poster();
    thumbnail();
    if (argc < 2) return 0;
    if (fork() == 0) {
        thumbnail();
        return execl(argv[0], argv[0], (char *)0);
    }
    void (*sharpen)(void) = (void (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "sharpen");
    sharpen();
    return wait(0) < 0;
}
