public class Kiln {
    static volatile long heat;

    static void fire() { for (int i = 0; i < 60_000_000; i++) heat += i; }
    static void glaze() { for (int i = 0; i < 30_000_000; i++) heat ^= i; }
    static void bake() { fire(); }
    public static void main(String[] arguments) { bake(); glaze(); }
}
