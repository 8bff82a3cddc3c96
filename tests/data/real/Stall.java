import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.locks.ReentrantLock;

/** One thread works while it holds two locks. The others wait, each in another way. */
public class Stall {
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile long heat;

    interface Job { void run() throws Exception; }

    static void start(String name, Job job) {
        new Thread(() -> {
            try { job.run(); } catch (Exception error) { throw new RuntimeException(error); }
        }, name).start();
    }

    static void fire() { while (true) heat++; }
    static void glaze() { synchronized (MONITOR) { heat--; } }
    static void load() { LOCK.lock(); }
    static void cool() throws Exception { Thread.sleep(1_000_000); }
    static void listen() throws Exception { new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).accept(); }

    public static void main(String[] arguments) {
        LOCK.lock();
        synchronized (MONITOR) {
            start("glazer", Stall::glaze);
            start("loader \"a\"", Stall::load);
            start("cooler", Stall::cool);
            start("listener", Stall::listen);
            fire();
        }
    }
}
