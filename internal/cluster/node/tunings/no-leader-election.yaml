# A lone control plane has nobody to elect. After a restart each of these would
# wait out its own old lease, and while idle they renew it every two seconds.
kind: ClusterConfiguration
controllerManager:
  extraArgs:
    leader-elect: "false"
scheduler:
  extraArgs:
    leader-elect: "false"
