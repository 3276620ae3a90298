# Any number of threads share a file: at most three read it, or one writes it.
vars
    idle reading writing permits

rules
    idle >= 1, permits >= 1 -> idle' = idle - 1, permits' = permits - 1, reading' = reading + 1;
    reading >= 1            -> reading' = reading - 1, permits' = permits + 1, idle' = idle + 1;
    idle >= 1, permits >= 3 -> idle' = idle - 1, permits' = permits - 3, writing' = writing + 1;
    writing >= 1            -> writing' = writing - 1, permits' = permits + 3, idle' = idle + 1;

init
    idle >= 1, reading = 0, writing = 0, permits = 3

target
    reading >= 1, writing >= 1
    writing >= 2
