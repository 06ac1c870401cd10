// For AArch64: writes its registers in perf's order, and then its stack, from three calls down.
#include <string.h>
#include <unistd.h>

static struct {
    unsigned long registers[33];
    char stack[1024];
} snapshot;

__attribute__((noinline)) void leaf(void) {
    unsigned long *r = snapshot.registers;
    __asm__ volatile("mov %0, x29\n mov %1, x30\n mov %2, sp\n adr %3, ." : "=r"(r[29]), "=r"(r[30]), "=r"(r[31]), "=r"(r[32]));
    for (unsigned i = 0; i < sizeof snapshot.stack; i++) snapshot.stack[i] = ((volatile char *)r[31])[i];
}

__attribute__((noinline)) int middle(int size) {
    volatile char room[100];
    room[size] = 1;
    leaf();
    return room[size];
}

int main(int argc, char **argv) {
    return middle(argc) != 1 || write(1, &snapshot, sizeof snapshot) < 0 || !argv;
}
