# Any number of workers and a lock.
vars idle busy lock
rules
  idle >= 1, lock >= 1 -> idle' = idle - 1, lock' = lock - 1, busy' = busy + 1;
  busy >= 1, idle >= 0 -> busy' = busy - 1, idle' = idle + 1, lock' = lock + 1;
init idle >= 1, busy = 0, lock = 1
target busy >= 2, idle >= 1
       lock >= 2
invariants busy = 1, lock = 1
