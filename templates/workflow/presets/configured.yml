<% extends "parts/layout.yml" %>
<% block jobs %>
<% with minutes = 60 %>
<% include "parts/gpu-job.yml" %>
<% endwith %>
<% include "parts/config-inputs.yml" %>
<% include "parts/against-input.yml" %>
<% include "parts/keep.yml" %>
<% endblock %>
