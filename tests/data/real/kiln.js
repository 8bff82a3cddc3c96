let heat = 0;
function fire() { for (let i = 0; i < 2e8; i++) heat = (heat + i) | 0; }
function glaze() { for (let i = 0; i < 1e8; i++) heat ^= i; }
function bake() { fire(); }
bake();
glaze();
