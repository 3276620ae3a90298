mtype:color = { red, green };
unsigned wide : 3 = 1; hidden short cells[2] = { 1, 'a' }; pid owner;
chan box[2] = [2] of { mtype:color, byte };
active [2] proctype Worker() priority 2 provided (wide < 7) {
  byte k;
  xs box[_pid];
again: select (k : 0 .. 2);
  if
  :: nfull(box[_pid]) -> box[_pid]!!red, k
  :: box[0]??[green, _] -> box[0]??<green, k>
  :: k > 1 -> wide = (k > 1 -> k << 1 : ~k ^ _nr_pr); owner = _last
  :: else -> for (k in cells) { cells[k]++ }; printm(red)
  fi;
progress: set_priority(_pid, get_priority(_pid));
accept: goto again
}
ltl fair { always (Worker[0]@again implies eventually Worker[1]:k == 1) && (wide U owner) <-> (wide W owner) V true }
never watcher { do :: skip :: len(box[0]) == 2 && enabled(0) && np_ -> break od; accept_all: do :: assert(wide != 3) od }
