apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: slow-echo
  annotations:
    description: Echoes a TCP stream two seconds after its end, and a UDP datagram at once.
parameters:
  - {name: IMAGE, required: true, description: Any image with Perl.}
objects:
  - apiVersion: v1
    kind: Service
    metadata: {name: echo}
    spec:
      selector: {app: echo}
      clusterIP: None
      ports:
        - {name: stream, port: 7000}
        - {name: datagram, port: 7000, protocol: UDP}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: echo
      annotations: {template.alpha.openshift.io/wait-for-ready: "true"}
    spec:
      selector: {matchLabels: {app: echo}}
      template:
        metadata: {labels: {app: echo}}
        spec:
          terminationGracePeriodSeconds: 0
          containers:
            - name: echo
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              command: [perl, -MIO::Socket::INET, -e]
              args:
                - |
                  $SIG{CHLD} = "IGNORE";
                  my $udp = IO::Socket::INET->new(LocalPort => 7000, Proto => "udp") or die $!;
                  unless (fork) { $udp->send($_) while $udp->recv($_, 1000); exit }
                  my $tcp = IO::Socket::INET->new(LocalPort => 7000, Listen => 9) or die $!;
                  while (1) {
                    my $client = $tcp->accept or next;
                    unless (fork) { my @all = <$client>; sleep 2; print $client @all; exit }
                  }
              readinessProbe: {tcpSocket: {port: 7000}, periodSeconds: 1}
