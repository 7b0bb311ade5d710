        with:
<% include "parts/directory.yml" %>
          config: gpu-ci.config.yml
<% include "parts/gpu-input.yml" %>
