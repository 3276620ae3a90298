# Linked statically against the library, so that it starts fast and runs from the build directory. So are
# nauty, readline and libgcc, which few commands use: loading them would add a third to the start-up time.
bin_PROGRAMS += higman
higman_SOURCES = %D%/main.c %D%/process.c %D%/process.h %D%/repl.c %D%/repl.h
higman_LDADD = libcore.la $(CORE_LIBS) -l:libnauty.a -l:libreadline.a -l:libtinfo.a
higman_LDFLAGS = $(AM_LDFLAGS) -Wc,-static-libgcc

bin_PROGRAMS += higman-lsp
higman_lsp_SOURCES = %D%/lsp/document.c %D%/lsp/document.h %D%/lsp/position.c %D%/lsp/position.h %D%/lsp/server.c \
    %D%/lsp/symbol_index.c %D%/lsp/symbol_index.h %D%/lsp/transport.c %D%/lsp/transport.h
higman_lsp_LDADD = libcore.la $(NAUTY_LIBS) $(CORE_LIBS) $(LSP_LIBS)

dist_man_MANS = %D%/higman.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = %D%/completion/higman
