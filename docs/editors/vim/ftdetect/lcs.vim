autocmd BufNewFile,BufRead *.lcs,*.layout setfiletype lcs
