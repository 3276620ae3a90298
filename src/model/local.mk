libcore_la_SOURCES += \
    %D%/cases.c \
    %D%/cases.h \
    %D%/config.c \
    %D%/config.h \
    %D%/contents.c \
    %D%/contents.h \
    %D%/control.c \
    %D%/control.h \
    %D%/eval.c \
    %D%/eval.h \
    %D%/expr.c \
    %D%/expr.h \
    %D%/interpreter.c \
    %D%/model.c \
    %D%/model.h \
    %D%/names.c \
    %D%/names.h \
    %D%/rewrite.c \
    %D%/seal.c \
    %D%/slice.c \
    %D%/slice.h \
    %D%/step.c \
    %D%/step.h \
    %D%/stepper.c \
    %D%/stepper.h \
    %D%/word.h
