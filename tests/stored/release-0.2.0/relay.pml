mtype = { request, reply };
typedef Entry { byte count; bool seen[2] };
Entry entry;
chan queue = [2] of { mtype, byte };
chan handshake = [0] of { byte };

inline record(index) { d_step { entry.seen[index] = true; entry.count = (entry.count + 1) & 3 } }

proctype Server(chan input) {
  byte value;
end:
  do
  :: input?request(value) -> atomic { record(value % 2); handshake!value }
  :: timeout -> break
  od
}

init {
  byte i;
  run Server(queue);
  for (i : 0 .. 1) { queue!request(i); handshake?eval(i); printf("%d\n", i) } unless { len(queue) > 1 }
  assert(entry.count == 2)
}

ltl served { <> entry.seen[1] }
