static volatile unsigned long heat;

void fire(void) { for (long i = 0; i < 200000000; i++) heat += i; }
void glaze(void) { for (long i = 0; i < 100000000; i++) heat ^= i; }
void bake(void) { fire(); }
int main(void) { bake(); glaze(); return 0; }
