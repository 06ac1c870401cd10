/** Three clerks queue for one monitor, while the main thread waits for them. */
public class Counter {
    static long total;

    static synchronized void addUp() {
        for (long round = 0; round < 400_000_000L; round++) total += round % 7;
    }

    static void clerk() {
        while (true) addUp();
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int number = 1; number <= 3; number++) new Thread(Counter::clerk, "clerk-" + number).start();
        Thread.currentThread().join();
    }
}
