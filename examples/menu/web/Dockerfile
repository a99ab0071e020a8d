FROM nginx:1.28.0
COPY index.html /usr/share/nginx/html/
# A new volume takes this folder's content, and its owner, who is the kitchen's user.
COPY --chown=999:999 board /usr/share/nginx/html/board
