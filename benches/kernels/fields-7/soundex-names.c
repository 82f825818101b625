// Text: the four-character Soundex code of each name, skipping what is not a letter.
//
// mini: names=11 room=13
// large: names=20000 room=16
// inputs: text=65..123 length=3..room+1

#include <stdint.h>

static const char digit_of[27] = "01230120022455012623010202";

static int upper(int c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; }

void soundex_names(int names, int room, const char text[names][room], const uint8_t length[names],
                   char code[names][4]) {
  for (int n = 0; n < names; n++) {
    int used = 0;
    char previous = '0';
    for (int i = 0; i < length[n] && used < 4; i++) {
      int c = upper(text[n][i]);
      if (c < 'A' || c > 'Z')
        continue;
      char digit = digit_of[c - 'A'];
      if (used == 0)
        code[n][used++] = c;
      else if (digit != '0' && digit != previous)
        code[n][used++] = digit;
      if (c != 'H' && c != 'W')
        previous = digit;
    }
    while (used < 4)
      code[n][used++] = '0';
  }
}
