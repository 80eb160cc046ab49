# Installs, upgrades or downgrades the Halofy agent, and waits until each device has enrolled.
#
#   ansible-playbook -i INVENTORY playbook.yml
#
# Beside this file go agent.yaml, which ansible-vault may encrypt, and one version's deb and rpm files.
# A ca.pem there is installed as /etc/halofy/ca.pem.
- name: Deploy the Halofy agent
  hosts: all
  become: true
  vars:
    halofy_packages: "{{ playbook_dir }}"
    halofy_rpm_signed: false # true makes dnf check the signature, against a key that you have imported
    halofy_deb: "{{ ansible_facts.pkg_mgr == 'apt' }}"
    halofy_deb_arch: { x86_64: amd64, aarch64: arm64 }
    halofy_pattern: >-
      {{ 'halofy-agent_*_' ~ halofy_deb_arch[ansible_facts.architecture] ~ '.deb' if halofy_deb | bool
         else 'halofy-agent-*.' ~ ansible_facts.architecture ~ '.rpm' }}
    halofy_found: "{{ query('ansible.builtin.fileglob', halofy_packages ~ '/' ~ halofy_pattern) }}"
    halofy_copy: "/var/cache/halofy-agent.{{ 'deb' if halofy_deb | bool else 'rpm' }}"

  tasks:
    - name: Find the package
      ansible.builtin.assert:
        that: halofy_found | length == 1
        fail_msg: "Put exactly one {{ halofy_pattern }} in {{ halofy_packages }}; there are {{ halofy_found | length }}."
        quiet: true

    - name: Make the settings folder
      ansible.builtin.file: { path: /etc/halofy, state: directory, owner: root, group: root, mode: "0755" }

    - name: Install the certificate authority
      ansible.builtin.copy: { src: "{{ item }}", dest: /etc/halofy/ca.pem, owner: root, group: root, mode: "0644" }
      loop: "{{ query('ansible.builtin.fileglob', playbook_dir ~ '/ca.pem') }}"

    - name: Install agent.yaml, which a running service reloads
      ansible.builtin.copy: { src: agent.yaml, dest: /etc/halofy/agent.yaml, owner: root, group: root, mode: "0600" }
      no_log: true
      diff: false

    - name: Copy the package
      ansible.builtin.copy: { src: "{{ halofy_found[0] }}", dest: "{{ halofy_copy }}", owner: root, mode: "0644" }

    - name: Install and enroll
      when: not ansible_check_mode # a check has copied no package
      block:
        - name: Install the deb
          ansible.builtin.apt: { deb: "{{ halofy_copy }}", allow_downgrade: true }
          when: halofy_deb | bool
          register: halofy_apt

        - name: Install the rpm
          ansible.builtin.dnf:
            name: "{{ halofy_copy }}"
            allow_downgrade: true
            disable_gpg_check: "{{ not halofy_rpm_signed | bool }}"
          when: not halofy_deb | bool
          register: halofy_dnf

        - name: Have the installed version run, also where there is no systemd
          ansible.builtin.command: >-
            /usr/bin/halofy-agent service --machine
            {{ 'restart' if halofy_apt is changed or halofy_dnf is changed else 'start' }}
          changed_when: false

        - name: Wait for the device to enroll
          ansible.builtin.command: /usr/bin/halofy-agent doctor --json
          register: halofy_doctor
          until: "'\"enrollment.done\"' in halofy_doctor.stdout"
          failed_when: "'\"enrollment.done\"' not in halofy_doctor.stdout"
          changed_when: false
          retries: 12
          delay: 5
