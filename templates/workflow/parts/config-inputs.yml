        with:
          config: gpu-ci.config.yml
<% include "parts/gpu-input.yml" %>
