bit done;
active proctype P() { bit x; done = 1; x = 1; x = 0 }
