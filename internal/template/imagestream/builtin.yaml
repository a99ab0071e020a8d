# Public builds of the streams that OpenShift installs. A tag that is not here,
# such as 15-el8, falls to the entry for its version.
postgresql:
  latest: {alias: "postgresql:16"}
  "9.2": {image: "docker.io/openshift/postgresql-92-centos7:latest"}
  "9.4": {image: "docker.io/centos/postgresql-94-centos7:latest"}
  "9.5": {image: "docker.io/centos/postgresql-95-centos7:latest"}
  "9.6": {image: "docker.io/centos/postgresql-96-centos7:latest"}
  "10": {image: "docker.io/centos/postgresql-10-centos7:latest"}
  "12": {image: "quay.io/sclorg/postgresql-12-c8s:latest"}
  "13": {image: "quay.io/sclorg/postgresql-13-c9s:latest"}
  13-el9: {alias: "postgresql:13"}
  "15": {image: "quay.io/sclorg/postgresql-15-c9s:latest"}
  15-el9: {alias: "postgresql:15"}
  "16": {image: "quay.io/sclorg/postgresql-16-c9s:latest"}
  16-el9: {alias: "postgresql:16"}
  16-el10: {image: "quay.io/sclorg/postgresql-16-c10s:latest"}
mysql:
  latest: {alias: "mysql:8.4"}
  "5.5": {image: "docker.io/openshift/mysql-55-centos7:latest"}
  "5.6": {image: "docker.io/centos/mysql-56-centos7:latest"}
  "5.7": {image: "docker.io/centos/mysql-57-centos7:latest"}
  "8.0": {image: "quay.io/sclorg/mysql-80-c9s:latest"}
  8.0-el9: {alias: "mysql:8.0"}
  "8.4": {image: "quay.io/sclorg/mysql-84-c9s:latest"}
  8.4-el9: {alias: "mysql:8.4"}
  8.4-el10: {image: "quay.io/sclorg/mysql-84-c10s:latest"}
mariadb:
  latest: {alias: "mariadb:10.11"}
  "10.1": {image: "docker.io/centos/mariadb-101-centos7:latest"}
  "10.2": {image: "docker.io/centos/mariadb-102-centos7:latest"}
  "10.3": {image: "quay.io/sclorg/mariadb-103-c8s:latest"}
  "10.5": {image: "quay.io/sclorg/mariadb-105-c9s:latest"}
  10.5-el9: {alias: "mariadb:10.5"}
  "10.11": {image: "quay.io/sclorg/mariadb-1011-c9s:latest"}
  10.11-el9: {alias: "mariadb:10.11"}
  "11.8": {image: "quay.io/sclorg/mariadb-118-c9s:latest"}
  11.8-el9: {alias: "mariadb:11.8"}
  10.11-el10: {image: "quay.io/sclorg/mariadb-1011-c10s:latest"}
  11.8-el10: {image: "quay.io/sclorg/mariadb-118-c10s:latest"}
mongodb:
  latest: {alias: "mongodb:3.6"}
  "2.4": {image: "docker.io/openshift/mongodb-24-centos7:latest"}
  "2.6": {image: "docker.io/centos/mongodb-26-centos7:latest"}
  "3.2": {image: "docker.io/centos/mongodb-32-centos7:latest"}
  "3.4": {image: "docker.io/centos/mongodb-34-centos7:latest"}
  "3.6": {image: "docker.io/centos/mongodb-36-centos7:latest"}
cassandra:
  latest: {alias: "cassandra:3.11"}
  "3.11": {image: "docker.io/centos/cassandra-311-centos7:latest"}
redis:
  latest: {alias: "redis:7"}
  "3.2": {image: "docker.io/centos/redis-32-centos7:latest"}
  "5": {image: "docker.io/centos/redis-5-centos7:latest"}
  "6": {image: "quay.io/sclorg/redis-6-c9s:latest"}
  6-el9: {alias: "redis:6"}
  "7": {image: "quay.io/sclorg/redis-7-c9s:latest"}
  7-el9: {alias: "redis:7"}
valkey:
  latest: {alias: "valkey:8"}
  "7": {image: "quay.io/sclorg/valkey-7-c10s:latest"}
  "8": {image: "quay.io/sclorg/valkey-8-c10s:latest"}
  7-el10: {image: "quay.io/sclorg/valkey-7-c10s:latest"}
  8-el10: {image: "quay.io/sclorg/valkey-8-c10s:latest"}
httpd:
  latest: {alias: "httpd:2.4"}
  "2.4": {image: "quay.io/sclorg/httpd-24-c9s:latest"}
  2.4-el9: {alias: "httpd:2.4"}
  2.4-el10: {image: "quay.io/sclorg/httpd-24-c10s:latest"}
nginx:
  latest: {alias: "nginx:1.24"}
  "1.8": {image: "docker.io/centos/nginx-18-centos7:latest"}
  "1.10": {image: "docker.io/centos/nginx-110-centos7:latest"}
  "1.12": {image: "docker.io/centos/nginx-112-centos7:latest"}
  "1.14": {image: "docker.io/centos/nginx-114-centos7:latest"}
  "1.16": {image: "docker.io/centos/nginx-116-centos7:latest"}
  "1.18": {image: "registry.access.redhat.com/ubi8/nginx-118:latest"}
  "1.20": {image: "registry.access.redhat.com/ubi9/nginx-120:latest"}
  "1.22": {image: "registry.access.redhat.com/ubi9/nginx-122:latest"}
  "1.24": {image: "registry.access.redhat.com/ubi9/nginx-124:latest"}
  "1.26": {image: "registry.access.redhat.com/ubi9/nginx-126:latest"}
varnish:
  latest: {alias: "varnish:6"}
  "4": {image: "docker.io/centos/varnish-4-centos7:latest"}
  "6": {image: "quay.io/sclorg/varnish-6-c9s:latest"}
  6-el9: {alias: "varnish:6"}
nodejs:
  latest: {alias: "nodejs:22"}
  "8": {image: "docker.io/centos/nodejs-8-centos7:latest"}
  "10": {image: "docker.io/centos/nodejs-10-centos7:latest"}
  "12": {image: "docker.io/centos/nodejs-12-centos7:latest"}
  "14": {image: "registry.access.redhat.com/ubi8/nodejs-14:latest"}
  "16": {image: "registry.access.redhat.com/ubi9/nodejs-16:latest"}
  "18": {image: "registry.access.redhat.com/ubi9/nodejs-18:latest"}
  "20": {image: "registry.access.redhat.com/ubi9/nodejs-20:latest"}
  "22": {image: "registry.access.redhat.com/ubi9/nodejs-22:latest"}
python:
  latest: {alias: "python:3.12"}
  "2.7": {image: "docker.io/centos/python-27-centos7:latest"}
  "3.5": {image: "docker.io/centos/python-35-centos7:latest"}
  "3.6": {image: "docker.io/centos/python-36-centos7:latest"}
  "3.8": {image: "registry.access.redhat.com/ubi8/python-38:latest"}
  "3.9": {image: "registry.access.redhat.com/ubi9/python-39:latest"}
  "3.11": {image: "registry.access.redhat.com/ubi9/python-311:latest"}
  "3.12": {image: "registry.access.redhat.com/ubi9/python-312:latest"}
ruby:
  latest: {alias: "ruby:3.3"}
  "2.4": {image: "docker.io/centos/ruby-24-centos7:latest"}
  "2.5": {image: "docker.io/centos/ruby-25-centos7:latest"}
  "2.7": {image: "registry.access.redhat.com/ubi8/ruby-27:latest"}
  "3.0": {image: "registry.access.redhat.com/ubi9/ruby-30:latest"}
  "3.1": {image: "registry.access.redhat.com/ubi9/ruby-31:latest"}
  "3.3": {image: "registry.access.redhat.com/ubi9/ruby-33:latest"}
php:
  latest: {alias: "php:8.2"}
  "7.1": {image: "docker.io/centos/php-71-centos7:latest"}
  "7.2": {image: "docker.io/centos/php-72-centos7:latest"}
  "7.3": {image: "docker.io/centos/php-73-centos7:latest"}
  "7.4": {image: "registry.access.redhat.com/ubi8/php-74:latest"}
  "8.0": {image: "registry.access.redhat.com/ubi9/php-80:latest"}
  "8.1": {image: "registry.access.redhat.com/ubi9/php-81:latest"}
  "8.2": {image: "registry.access.redhat.com/ubi9/php-82:latest"}
perl:
  latest: {alias: "perl:5.32"}
  "5.26": {image: "docker.io/centos/perl-526-centos7:latest"}
  "5.32": {image: "registry.access.redhat.com/ubi9/perl-532:latest"}
jenkins:
  latest: {alias: "jenkins:2"}
  "2": {image: "quay.io/openshift/origin-jenkins:4.13"}
cli:
  latest: {image: "quay.io/openshift/origin-cli:latest"}
oauth-proxy:
  latest: {image: "quay.io/openshift/origin-oauth-proxy:latest"}
  v4.4: {alias: "oauth-proxy:latest"}
apicast-gateway:
  latest: {image: "quay.io/3scale/apicast:latest"}
