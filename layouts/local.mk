layoutsdir = $(pkgdatadir)/layouts
dist_layouts_DATA = \
    %D%/bus.layout \
    %D%/fork.layout \
    %D%/pipeline.layout \
    %D%/ring.layout \
    %D%/self_loop.layout \
    %D%/star.layout \
    %D%/star_shared_replies.layout \
    %D%/tapped_loop.layout \
    %D%/tapped_ring.layout \
    %D%/two_loops.layout \
    %D%/two_way.layout \
    %D%/worker_pool.layout
