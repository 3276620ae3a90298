libcore_la_SOURCES += %D%/detection.c %D%/detection.h
libcore_la_SOURCES += %D%/sort_inference.c %D%/sort_inference.h
libcore_la_SOURCES += %D%/sorts.c %D%/sorts.h
libcore_la_SOURCES += %D%/symmetry_reduction.c %D%/symmetry_reduction.h
