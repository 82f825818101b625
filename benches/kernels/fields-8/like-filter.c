// Databases: lists the rows whose string matches a LIKE pattern, of literals and wildcards.
//
// mini: rows=37 width=13
// large: rows=16000 width=32
// inputs: text=97..102 length=0..width+1
// shapes: text[rows][width] length[rows] selected[rows] count[1]

#include <stdbool.h>

static bool like(const char *s, int n, const char *pattern) {
  int i = 0, p = 0, star = -1, resume = 0;
  while (i < n) {
    if (pattern[p] == '%') {
      star = ++p;
      resume = i;
    } else if (pattern[p] && (pattern[p] == '_' || pattern[p] == s[i])) {
      p++;
      i++;
    } else if (star >= 0) {
      p = star;
      i = ++resume;
    } else {
      return false;
    }
  }
  while (pattern[p] == '%')
    p++;
  return pattern[p] == '\0';
}

void like_filter(int rows, int width, const char *text, const int *length, int *selected,
                 int *count) {
  int kept = 0;
  for (int r = 0; r < rows; r++)
    if (like(text + r * width, length[r], "%a_c%e%"))
      selected[kept++] = r;
  *count = kept;
}
