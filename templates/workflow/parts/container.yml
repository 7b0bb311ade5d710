<% if container %>
    container:
      image: << container | text >>
      options: --gpus all --shm-size 8g
<% endif %>
