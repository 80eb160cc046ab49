package halofy.host
