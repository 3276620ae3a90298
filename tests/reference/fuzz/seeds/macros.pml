#include "included"
#if SIZE > 1
#define next(i) \
  ((i + 1) % SIZE)
#endif
#line 20 "input.pml"
byte turn;
active [SIZE] proctype Node() { do :: turn == _pid -> turn = next(_pid) od }
ltl { [] <> (turn == 0) }
#define SIZE 2
