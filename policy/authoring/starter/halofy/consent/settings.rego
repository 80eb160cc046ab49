package halofy.consent
