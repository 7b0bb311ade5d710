<% include "parts/directory.yml" %>
<% include "parts/gpu-input.yml" %>
<% if configured %>
          config: gpu-ci.config.yml
<% else %>
          run: << "&eval " if anchored is true else "" >><< run | text >><< " # CHOOSE: your eval" if run_is_guess else "" >>
          results: << "&results " if anchored is true else "" >><< results | text >><< " # CHOOSE: the file that it writes" if results_is_guess else "" >>
          timeout: << "&timeout " if anchored is true else "" >>20m
<% endif %>
