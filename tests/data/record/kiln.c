// Echoes a line, and works. Then it ends as its argument says: crash, fail, or else run on.
#include <stdio.h>
#include <string.h>
#include <time.h>

__attribute__((noinline)) static void heat(double seconds) {
  for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
    for (volatile int i = 0; i < 1000000; i++) {}
}

int main(int count, char **words) {
  char line[64];
  if (count < 2 || !fgets(line, sizeof line, stdin)) return 1;
  heat(0.5);
  fputs(line, stdout);
  fflush(stdout);
  if (!strcmp(words[1], "crash")) return *(volatile int *)0;
  if (!strcmp(words[1], "fail")) return 3;
  heat(60);
}
