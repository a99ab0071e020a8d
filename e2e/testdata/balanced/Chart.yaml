apiVersion: v2
name: balanced
description: Two more ways to the guestbook
version: 0.1.0
