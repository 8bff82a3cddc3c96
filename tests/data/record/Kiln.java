// Echoes a line, and works. Then it ends as its argument says: crash, fail, or else run on.
public class Kiln {
  static double sum;

  static void heat(long seconds) {
    for (long end = System.nanoTime() + seconds * 1_000_000_000L; System.nanoTime() < end; ) {
      for (int i = 0; i < 100_000; i++) sum += Math.sqrt(i);
    }
  }

  public static void main(String[] words) throws Exception {
    byte[] line = System.in.readAllBytes();
    heat(2);
    System.out.write(line);
    System.out.flush();
    if (words[0].equals("crash")) {
      var field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      field.setAccessible(true);
      field.getType().getMethod("putAddress", long.class, long.class).invoke(field.get(null), 0L, 0L);
    }
    if (words[0].equals("fail")) System.exit(3);
    heat(60);
  }
}
