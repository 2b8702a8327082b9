<?xml version='1.0'?> <!--*-nxml-*-->
<!DOCTYPE refentry PUBLIC "-//OASIS//DTD DocBook XML V4.5//EN"
  "http://www.oasis-open.org/docbook/xml/4.5/docbookx.dtd">
<!-- SPDX-License-Identifier: LGPL-2.1-or-later -->

<!-- test/integration/test_manual_examples.py types the examples and compares the JSON fields. -->

<refentry id="sandbox-shell">

  <refentryinfo>
    <title>sandbox-shell</title>
    <productname>sandbox-shell</productname>
    <author><orgname>The sandbox-shell project</orgname><contrib>Program and manual</contrib></author>
  </refentryinfo>

  <refmeta>
    <refentrytitle>sandbox-shell</refentrytitle>
    <manvolnum>1</manvolnum>
  </refmeta>

  <refnamediv>
    <refname>sandbox-shell</refname>
    <refpurpose>Run a shell or a command in the sandbox of a service, running or not</refpurpose>
  </refnamediv>

  <refsynopsisdiv>
    <cmdsynopsis>
      <command>sandbox-shell</command>
      <arg choice="opt" rep="repeat">OPTIONS</arg>
      <arg choice="plain"><replaceable>UNIT</replaceable></arg>
      <arg choice="opt"><arg choice="opt">--</arg> <arg choice="plain" rep="repeat"><replaceable>COMMAND</replaceable></arg></arg>
    </cmdsynopsis>
    <cmdsynopsis>
      <command>sandbox-shell</command>
      <arg choice="opt" rep="repeat">OPTIONS</arg>
      <arg choice="plain" rep="repeat">--file=<replaceable>PATH</replaceable></arg>
      <arg choice="opt">--name=<replaceable>NAME</replaceable></arg>
      <arg choice="opt"><arg choice="opt">--</arg> <arg choice="plain" rep="repeat"><replaceable>COMMAND</replaceable></arg></arg>
    </cmdsynopsis>
  </refsynopsisdiv>

  <refsect1>
    <title>Description</title>

    <para><command>sandbox-shell</command> runs <replaceable>COMMAND</replaceable>, or else a shell, with the
    execution settings of a service: its user, environment, credentials, directories, mounts, capabilities,
    system call filter and resource limits. The service may be running, stopped, unable to start or not even
    installed. It is neither started nor stopped.</para>

    <para>The command runs in a transient service, the <emphasis>twin</emphasis>, which is named
    <literal>sandbox_<replaceable>ID</replaceable>.service</literal> and is removed afterwards. The service
    manager reads the twin's settings with its own parser, and sets up the sandbox as it would for the
    service. If that fails, nothing runs, and the messages of the manager are shown with the file and line
    that are to blame.</para>

    <para><replaceable>UNIT</replaceable> is the name of a service; <literal>.service</literal> may be left
    out, and a template needs an instance. If it contains a slash, it is the path of a unit file, which is
    read with the drop-ins beside it and those installed for its name. The files are always read as they are
    on disk. A note says so if the manager has loaded an older version.</para>

    <para>Options may stand before or after <replaceable>UNIT</replaceable>, and end at <literal>--</literal>
    or at the first word of the command. The arguments reach the command unchanged: neither variables nor
    specifiers are expanded. A program name without a slash is looked up in the <varname>$PATH</varname> that
    the service sets, or else by the manager. A relative path starts at the service's working
    directory.</para>

    <para>Before the command starts, a summary on standard error names the user, and the settings that are
    left out, rewritten, added or unknown to the manager. systemd 247 or later is required, and system
    services need root.</para>
  </refsect1>

  <refsect1>
    <title>Options</title>

    <refsect2>
      <title>Choosing and changing the service</title>

      <variablelist>
        <varlistentry>
          <term><option>--system</option></term>
          <term><option>--user</option></term>

          <listitem><para>Use the system's service manager, which is the default, or that of the calling
          user.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--file=<replaceable>PATH</replaceable></option></term>

          <listitem><para>Read the service from this file instead of naming a
          <replaceable>UNIT</replaceable>. It may be a whole unit, a drop-in, a list of settings without a
          section header, or a pipe. If the option is repeated, the files are read in order. No other
          drop-ins apply.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--name=<replaceable>NAME</replaceable></option></term>

          <listitem><para>The name of a service that is read from files. It determines specifiers and the
          dynamic user. Defaults to the name of the first file, without <literal>.conf</literal>. If a
          service of that name is running, it is protected like one named as
          <replaceable>UNIT</replaceable>.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>-p</option></term>
          <term><option>--property=<replaceable>KEY</replaceable>=<replaceable>VALUE</replaceable></option></term>

          <listitem><para>Add a line to the [Service] section, as a last drop-in would: it extends a list,
          and an empty value resets one. May be repeated. Nothing runs if the manager rejects or ignores any
          part of the line, or if it is of a kind that is left out of the twin. To learn this, the lines are
          first loaded into a unit that cannot start, and the manager's complaints are read from the journal
          or, failing that, from <command>systemd-analyze verify</command>.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--drop=<replaceable>KEY</replaceable></option></term>

          <listitem><para>Leave out every line of this setting in the service's files. May be repeated, and
          combined with <option>-p</option> to replace a setting.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>-E</option></term>
          <term><option>--setenv=<replaceable>NAME</replaceable>[=<replaceable>VALUE</replaceable>]</option></term>

          <listitem><para>Set an environment variable, to the caller's value if none is given. May be
          repeated. This overrides <varname>Environment=</varname> and <varname>EnvironmentFile=</varname>,
          and the value does not appear among the twin's properties, which every user can
          read.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>

    <refsect2>
      <title>Running a shell or command</title>

      <variablelist>
        <varlistentry>
          <term><option>--shell=<replaceable>PATH</replaceable></option></term>

          <listitem><para>The shell to run in the absence of a command. The default is
          <filename>/bin/bash</filename> if the service's root directory has it, and else
          <filename>/bin/sh</filename>, whatever the login shell of its user is. bash reads no start-up files
          and keeps no history file. If the system call filter would kill it for opening the terminal
          database, it gets its terminal's entry in <varname>$TERMINFO</varname>; if the host has none, line
          editing is turned off.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>-t</option></term>
          <term><option>--pty</option></term>

          <listitem><para>Run on a new pseudo terminal. This is the default if standard input, output and
          error are all terminals, except with <option>--exec-start</option>, <option>--why</option>,
          <option>--bisect</option> and <option>--gdb</option>. Press
          <keycombo><keycap>Ctrl</keycap><keycap>]</keycap></keycombo> three times within a second to end the
          session.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>-P</option></term>
          <term><option>--pipe</option></term>

          <listitem><para>Run without a pseudo terminal. Files and pipes are passed to the command as they
          are. The caller's terminal never is: its data is relayed through a pipe.
          <constant>SIGINT</constant> and <constant>SIGQUIT</constant> are passed on to the command.
          <keycombo><keycap>Ctrl</keycap><keycap>Z</keycap></keycombo> suspends
          <command>sandbox-shell</command>, but not the command.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--no-preflight</option></term>

          <listitem><para>Do not explain a failed set-up, only return its status. No safeguard is
          skipped.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--join</option></term>

          <listitem><para>Share <filename>/tmp/</filename>, <filename>/var/tmp/</filename> and the network
          and IPC namespaces with the running service. Without this option, those that the service has to
          itself are new and empty. If the service restarts, the command keeps the old ones. For system
          services only.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--host-tools</option></term>

          <listitem><para>Mount the host's programs read-only below <filename>/run/.host/</filename>, for a
          service to which <varname>RootDirectory=</varname>, <varname>RootImage=</varname>,
          <varname>TemporaryFileSystem=</varname> or <varname>NoExecPaths=</varname> leaves none. The shell,
          or a command that the host has as a binary, is the host's. bash falls back to the host's programs
          for commands that are missing or not executable inside. An interactive shell that cannot start
          switches to this mode by itself. For system services only.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>

    <refsect2>
      <title>Running the service itself</title>

      <variablelist>
        <varlistentry>
          <term><option>--exec-start</option></term>

          <listitem><para>Run the service's <varname>ExecCondition=</varname>,
          <varname>ExecStartPre=</varname> and <varname>ExecStart=</varname> in the foreground, with their
          prefixes, variables and specifiers. The words of <replaceable>COMMAND</replaceable> are appended to
          the last <varname>ExecStart=</varname>.
          <keycombo><keycap>Ctrl</keycap><keycap>C</keycap></keycombo> stops it with its
          <varname>KillSignal=</varname>, and a second
          <keycombo><keycap>Ctrl</keycap><keycap>C</keycap></keycombo>, or the end of 30 seconds, kills it.
          <varname>ExecStartPost=</varname>, <varname>ExecStop=</varname> and
          <varname>ExecStopPost=</varname> do not run. See "Standing in" below.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--exec-start-pre</option></term>

          <listitem><para>Run only <varname>ExecCondition=</varname> and <varname>ExecStartPre=</varname>,
          and then the shell or command.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--sockets</option></term>

          <listitem><para>Pass the listening sockets of the service's socket units, as described in
          <citerefentry><refentrytitle>sd_listen_fds</refentrytitle><manvolnum>3</manvolnum></citerefentry>.
          A socket unit that is stopped is started for the duration. Those with <varname>Accept=yes</varname>
          have nothing to pass. Clients wait for as long as the command holds a socket without serving
          it.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--force</option></term>

          <listitem><para>Allow the service's own commands, and <option>--sockets</option>, while the service
          is running or another twin stands in for it. A second copy of a daemon can corrupt its data and
          takes some of its connections.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--strace[=<replaceable>ARGS</replaceable>]</option></term>

          <listitem><para>Attach the host's
          <citerefentry><refentrytitle>strace</refentrytitle><manvolnum>1</manvolnum></citerefentry> from
          outside, before the first instruction of the command, with <option>-f</option> and these arguments.
          They are split at white space, and may be quoted. Nothing is needed inside, and no system call
          filter is in the way. Of the service's own commands, only <varname>ExecStart=</varname> is
          traced.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--gdb</option></term>

          <listitem><para>Likewise attach the host's
          <citerefentry><refentrytitle>gdb</refentrytitle><manvolnum>1</manvolnum></citerefentry>, which gets
          the keyboard, while the command reads <filename>/dev/null</filename>. The command is killed when
          the debugger exits. Needs a <replaceable>COMMAND</replaceable> or
          <option>--exec-start</option>.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--debugger=<replaceable>NAME</replaceable></option></term>

          <listitem><para>The program that <option>--gdb</option> runs. It is passed <option>-p</option> and
          the process ID.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>-A</option></term>
          <term><option>--debugger-arguments=<replaceable>ARGS</replaceable></option></term>

          <listitem><para>Further arguments for that program, split like those of
          <option>--strace=</option>.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>

    <refsect2>
      <title>Asking questions</title>

      <para>These options exclude each other, <option>--strace</option> and <option>--gdb</option>.</para>

      <variablelist>
        <varlistentry>
          <term><option>--print</option></term>

          <listitem><para>Show the plan and run nothing: each line of the service with its origin and what
          becomes of it, the lines that the manager ignores, and those that are added. The data of
          <varname>SetCredential=</varname>, <varname>SetCredentialEncrypted=</varname>,
          <varname>StandardInputText=</varname> and <varname>StandardInputData=</varname> is hidden, here and
          in all messages.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--explain=<replaceable>PATH</replaceable></option></term>

          <listitem><para>Say whether the service can see, read, write and execute a path. For each that it
          cannot, name the mount and the line behind it, or the owner and mode of the component that is in
          the way, and suggest a fix. For a missing path, writing means creating it. May be repeated. The
          answer is for the user that the service is started as. If the daemon changes to another by itself,
          name that one with <option>-p User=</option>.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--mounts</option></term>

          <listitem><para>List the mounts of the sandbox that differ from the host's, each with the line that
          causes it.</para>

          <para>This option and <option>--explain=</option> set up the real sandbox and look at it from
          outside. No program runs in it, and directories that the manager creates for it are removed
          again.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--why</option></term>

          <listitem><para>Run <replaceable>COMMAND</replaceable>, or else the service's own commands, once
          and with unchanged settings, and watch the system calls of all its processes. If it fails, name
          what was refused or missing and the line that is the cause, and propose a drop-in. The service's
          sockets are passed to its own commands if they are listening, or if its start would pull them in.
          The answer goes to standard error, and has one of the verdicts listed under "JSON
          Output".</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--bisect</option></term>

          <listitem><para>Do what <option>--why</option> does, and if the command fails, run it again with
          settings loosened until it works. Then narrow that down to the lines that matter and to a small
          fix, and check that the command still fails without it. Nothing is installed. All runs read
          <filename>/dev/null</filename>, and only the output of the first is shown.</para>

          <para>The command runs many times, some of them with nearly all restrictions lifted, and whatever
          it does on success is done each time. Its user stays the same, but may be root. Do not use this on
          a program that you do not trust.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--settle=<replaceable>TIME</replaceable></option></term>

          <listitem><para>For <option>--why</option> and <option>--bisect</option>, how long the service's
          own command has to stay up to count as working, after which it is stopped. Defaults to 2 seconds. A
          daemon whose worker the sandbox has ended does not count, nor one that has not written its
          <varname>PIDFile=</varname>. With <varname>Type=notify</varname> the time runs from its report of
          readiness, and defaults to 1 second. To come up, it has 45 times this long, or about twice its
          <varname>TimeoutStartSec=</varname> if that is less. A <replaceable>COMMAND</replaceable> and a
          service with <varname>Type=oneshot</varname> have to exit by themselves.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>

    <refsect2>
      <title>Output</title>

      <variablelist>
        <varlistentry>
          <term><option>--json=<replaceable>MODE</replaceable></option></term>

          <listitem><para>Give the answer of <option>--print</option>, <option>--explain=</option>,
          <option>--mounts</option>, <option>--why</option> or <option>--bisect</option> as JSON. Takes
          <literal>pretty</literal>, <literal>short</literal> or <literal>off</literal>.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>-q</option></term>
          <term><option>--quiet</option></term>

          <listitem><para>Do not show the summary, progress and hints. Errors and answers are still
          shown.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--no-pager</option></term>

          <listitem><para>Do not pipe answers into a pager.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>-h</option></term>
          <term><option>--help</option></term>

          <listitem><para>Print a short help text and exit.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><option>--version</option></term>

          <listitem><para>Print the version and exit.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>
  </refsect1>

  <refsect1>
    <title>The Twin and the Service</title>

    <refsect2>
      <title>What is left out</title>

      <para>A setting is carried over unless it is one of the following. That includes settings that are
      newer than this program, except for those whose names begin with <literal>Exec</literal>.</para>

      <itemizedlist>
        <listitem><para>Supervision: <varname>Restart=</varname>, timeouts, the watchdog,
        <varname>KillMode=</varname>, <varname>PIDFile=</varname>, <varname>BusName=</varname>,
        <varname>Sockets=</varname>, <varname>FailureAction=</varname>, the file descriptor store and their
        like.</para></listitem>

        <listitem><para>The service's commands, unless they are asked for. A shell is confined even if the
        prefix <literal>+</literal> or <command></command> exempts
        <varname>ExecStart=</varname>.</para></listitem>

        <listitem><para><varname>StandardInput=</varname>, <varname>StandardOutput=</varname>,
        <varname>StandardError=</varname> and the <varname>TTY*=</varname> settings. <option>--why</option>
        checks that the files they name exist.</para></listitem>

        <listitem><para>Settings through which a second unit would act on the service's resources:
        <varname>OpenFile=</varname>, <varname>RemoveIPC=</varname>, <varname>CPUSetPartition=</varname>, and
        the user and group entries of <varname>NFTSet=</varname>.</para></listitem>

        <listitem><para><varname>LogLevelMax=</varname> and <varname>LogFilterPatterns=</varname>, which
        would hide why a set-up fails.</para></listitem>

        <listitem><para>The [Unit] section, but for <varname>RequiresMountsFor=</varname> and
        <varname>WantsMountsFor=</varname>. Conditions are not checked, the services that it depends on are
        not started, and <varname>JoinsNamespaceOf=</varname> has no effect.</para></listitem>
      </itemizedlist>
    </refsect2>

    <refsect2>
      <title>What differs by nature</title>

      <itemizedlist>
        <listitem><para>The unit name, the control group and <varname>$INVOCATION_ID</varname>. A peer that
        identifies its client by unit sees the twin.</para></listitem>

        <listitem><para>Namespaces are new ones of the same kinds. Limits such as
        <varname>MemoryMax=</varname> apply to the twin separately, while those of the slice and
        <varname>LimitNPROC=</varname> are shared with the service.</para></listitem>

        <listitem><para><varname>$JOURNAL_STREAM</varname>, <varname>$FDSTORE</varname> and the watchdog's
        variables are missing, and so are <varname>$NOTIFY_SOCKET</varname> and <varname>$PIDFILE</varname>
        unless the service's own command runs in its place. On a terminal
        <varname>$TERM</varname> is added, and for a shell <varname>$PS1</varname> and
        <varname>$HISTFILE</varname>.</para></listitem>

        <listitem><para><constant>SIGPIPE</constant> is ignored, as for any service without
        <varname>IgnoreSIGPIPE=no</varname>. A pipe or file that root has opened may not be accessible by the
        names <filename>/dev/stdin</filename> and <filename>/dev/stdout</filename>.</para></listitem>

        <listitem><para>AppArmor and SELinux rules that are tied to the service's executable do not apply to
        another program.</para></listitem>

        <listitem><para>A running service may have been started from other files, and may have changed its
        own privileges since.</para></listitem>
      </itemizedlist>
    </refsect2>

    <refsect2>
      <title>Users and directories</title>

      <para>With <varname>DynamicUser=</varname>, the twin has the same user and IDs as the service,
      whichever starts first.</para>

      <para>The state, cache and log directories are the service's own, and are created if they are missing.
      Where the twin's start would make the manager change their owner or mode or move them, as after
      <option>-p User=root</option>, they are bind-mounted as they are instead. Files that the command
      creates there belong to the user that it runs as. For another user than the service's, one that is
      missing is replaced by a temporary file system.</para>

      <para>The runtime directory of a running service is bind-mounted, and outlives the twin. If the service
      stops or restarts meanwhile, the twin loses that mount. For a stopped service the twin gets an empty
      directory of its own at the same path, which the host does not see. One that
      <varname>RuntimeDirectoryPreserve=yes</varname> keeps is treated like the state directory.</para>
    </refsect2>

    <refsect2>
      <title>Credentials</title>

      <para>Credentials are read afresh from their sources, and appear at the service's path in
      <filename>/run/credentials/</filename>. A socket that serves credentials sees the name of the
      twin.</para>
    </refsect2>

    <refsect2>
      <title>Standing in</title>

      <para>A twin that runs the commands of a stopped service stands in for it. Clients on the host reach
      the sockets in its runtime directory. If anything starts the service, be it a timer,
      <varname>Restart=</varname> or a user, the manager stops the twin first, and
      <command>sandbox-shell</command> exits with an error. Only one twin stands in at a time.</para>

      <para>Directories are then set up as at the service's next start, which may change their owner. This
      does not happen with <option>--bisect</option>, for a service read from files, or if the options change
      the user.</para>

      <para>A service with a writable <varname>RootImage=</varname> or <varname>MountImages=</varname> cannot
      be entered while it runs, not even with <option>--force</option>, because mounting the image twice
      could corrupt it. While it is stopped, every twin stands in.</para>
    </refsect2>

    <refsect2>
      <title>User services</title>

      <para>A user manager needs a user namespace for settings such as <varname>ProtectHome=</varname> and
      <varname>PrivateTmp=</varname>. Before systemd 254 it skips them, or fails, unless
      <varname>PrivateUsers=yes</varname> is set. Later versions imply that setting, so that other users
      appear as <literal>nobody</literal>, provided that the kernel allows user namespaces. The twin behaves
      the same, and the summary says which case applies.</para>

      <para>No bind mounts are added. The runtime directory is the real one, and
      <varname>$CREDENTIALS_DIRECTORY</varname> has another path than for the service.</para>
    </refsect2>

    <refsect2>
      <title>The end of the twin</title>

      <para>When the command ends, the processes that it has left in the twin are killed. If
      <command>sandbox-shell</command> itself is killed, a watcher process stops the twin and cleans up, and
      if both are, the next invocation does. A reload or re-execution of the manager does not disturb a
      session.</para>
    </refsect2>
  </refsect1>

  <refsect1>
    <title>Limits and Caveats</title>

    <itemizedlist>
      <listitem><para>The command is confined no more than the service. It can read the service's secrets,
      destroy its data and signal its processes. In turn the service can signal the command, and may be able
      to trace it. Type nothing into the shell that the service must not learn.</para></listitem>

      <listitem><para>A unit file is code that runs as root. Do not enter the sandbox of one that you would
      not install.</para></listitem>

      <listitem><para>What the command prints reaches the terminal unfiltered. Only the text that
      <command>sandbox-shell</command> itself quotes has its control characters escaped.</para></listitem>

      <listitem><para>Every user can read the twin's command line, <varname>Environment=</varname> and
      <varname>SetCredential=</varname> with <command>systemctl show</command>, as for any service. That
      includes lines from <option>-p</option> and from private files, but not <option>-E</option>.</para></listitem>

      <listitem><para><varname>PAMName=</varname> opens a further session, in which processes may outlive the
      command.</para></listitem>

      <listitem><para><option>--why</option>, <option>--explain=</option>, <option>--mounts</option>,
      <option>--strace</option> and <option>--gdb</option> use
      <citerefentry><refentrytitle>ptrace</refentrytitle><manvolnum>2</manvolnum></citerefentry>, which
      <literal>kernel.yama.ptrace_scope</literal> may forbid. <option>--why</option> and
      <option>--strace</option> need Linux 5.3. Under <option>--why</option> a program runs more slowly and
      cannot be traced by another, and it sees an empty credential named
      <literal>sandbox-shell.gate</literal>.</para></listitem>

      <listitem><para><option>--why</option> infers the cause from one run, and can be wrong. It does not see
      operations that go through io_uring, nor which rule of a security module has refused a
      call.</para></listitem>

      <listitem><para>A line and a command may be 1M long, and a file 8M. A service may have 100,000 lines
      and 16M of settings. A line may be continued 2,000 times with parts of 100 bytes, and more often with
      shorter ones.</para></listitem>

      <listitem><para>A specifier that quotes or a backslash split, as in <literal>%"n"</literal>, names the
      twin instead of the service.</para></listitem>
    </itemizedlist>
  </refsect1>

  <refsect1>
    <title>JSON Output</title>

    <para>The answer is one object on standard output. The output of a command then goes to standard error.
    Control characters and invalid UTF-8 in strings are written as <literal>\xNN</literal>. Later versions
    may add fields.</para>

    <refsect2 id="json-print">
      <title><option>--print</option></title>

      <variablelist>
        <varlistentry>
          <term><literal>unit</literal></term>

          <listitem><para>The name of the service. Every answer has this field.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>user</literal></term>
          <term><literal>dynamic_user</literal></term>

          <listitem><para>The user that the command would run as, and whether <varname>DynamicUser=</varname>
          is on.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>running</literal></term>

          <listitem><para>Whether the service is running, or has a job.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>settings</literal></term>

          <listitem><para>An array with an object for each line, which has the next seven
          fields.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>key</literal></term>
          <term><literal>value</literal></term>
          <term><literal>written</literal></term>

          <listitem><para>The setting, its value for the twin, and its value as it was written, which is null
          for an added line.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>file</literal></term>
          <term><literal>line</literal></term>

          <listitem><para>Where the line begins. Null and 0 if it is not from a file.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>fate</literal></term>

          <listitem><para><literal>carried</literal>; <literal>left-out</literal>;
          <literal>rewritten</literal>, if added lines do its work; <literal>added</literal>; or
          <literal>ignored</literal>, if the manager ignores it for the service too.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>reason</literal></term>

          <listitem><para>Why, or null.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>notes</literal></term>

          <listitem><para>An array of the sentences that the summary would show.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>

    <refsect2 id="json-why">
      <title><option>--why</option> and <option>--bisect</option></title>

      <variablelist>
        <varlistentry>
          <term><literal>unit</literal></term>

          <listitem><para>The name of the service.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>verdict</literal></term>

          <listitem><para><literal>ok</literal> if the command works; <literal>settings</literal> if a line
          of the unit is the cause, also one that names a missing object; <literal>elsewhere</literal> if the
          cause lies outside the unit, as with a bug or the owner of a file; and <literal>unknown</literal>
          if the evidence does not decide it.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>stage</literal></term>

          <listitem><para><literal>setup</literal> if the manager could not start the command, and else
          <literal>run</literal>.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>culprits</literal></term>

          <listitem><para>An array with an object for each line that is to blame, which has the next four
          fields.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>key</literal></term>
          <term><literal>value</literal></term>
          <term><literal>file</literal></term>
          <term><literal>line</literal></term>

          <listitem><para>The line as it was written. For a restriction that <varname>DynamicUser=</varname>
          implies, it is that line. For one from <option>-p</option>, the last two are null and
          0.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>evidence</literal></term>

          <listitem><para>An array of sentences that say what was refused or missing.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>fix</literal></term>
          <term><literal>fix_verified</literal></term>

          <listitem><para>The text of a drop-in or null, and whether a run of <option>--bisect</option> has
          worked with it. Its lines add to the unit's lists, and do not replace the line that is
          blamed.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>fix_name</literal></term>

          <listitem><para>The file name for the fix, or null. It is <filename>override.conf</filename>, unless
          a drop-in that sets the same would be read after that.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>advice</literal></term>

          <listitem><para>What to do outside the unit, or null.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>runs</literal></term>

          <listitem><para>How often a start of the command was attempted.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>

    <refsect2 id="json-explain">
      <title><option>--explain=</option></title>

      <variablelist>
        <varlistentry>
          <term><literal>unit</literal></term>
          <term><literal>paths</literal></term>

          <listitem><para>The name of the service, and an array with an object for each path, which has the
          next five fields.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>path</literal></term>

          <listitem><para>The path, made absolute.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>see</literal></term>
          <term><literal>read</literal></term>
          <term><literal>write</literal></term>
          <term><literal>execute</literal></term>

          <listitem><para>An object each, with the remaining fields. To execute a directory is to enter
          it.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>allowed</literal></term>

          <listitem><para>Whether the service may do that.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>culprits</literal></term>
          <term><literal>evidence</literal></term>
          <term><literal>fix</literal></term>
          <term><literal>advice</literal></term>

          <listitem><para>As for <option>--why</option>. If seeing is allowed, they tell how what the service
          sees differs from what the host has.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>

    <refsect2 id="json-mounts">
      <title><option>--mounts</option></title>

      <variablelist>
        <varlistentry>
          <term><literal>unit</literal></term>
          <term><literal>mounts</literal></term>

          <listitem><para>The name of the service, and an array with an object for each mount that differs,
          which has the remaining fields.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>path</literal></term>
          <term><literal>type</literal></term>
          <term><literal>source</literal></term>
          <term><literal>options</literal></term>

          <listitem><para>The mount point, file system type, source and mount options.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>differences</literal></term>

          <listitem><para>An array of <literal>inaccessible</literal>, <literal>replaced</literal>,
          <literal>read-only</literal>, <literal>writable</literal>, <literal>noexec</literal>,
          <literal>executable</literal> and <literal>ID-mapped</literal>.</para></listitem>
        </varlistentry>

        <varlistentry>
          <term><literal>setting</literal></term>
          <term><literal>culprits</literal></term>

          <listitem><para>The setting behind it as text, and its line as for <option>--why</option>. Null and
          empty for a mount that the manager adds for its own needs.</para></listitem>
        </varlistentry>
      </variablelist>
    </refsect2>
  </refsect1>

  <refsect1>
    <title>Exit Status</title>

    <variablelist>
      <varlistentry>
        <term>The status of the command</term>

        <listitem><para>If it ran and exited. With <option>--exec-start</option>, that of the command that
        failed, or else of the main process.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><constant>128</constant> plus a signal number</term>

        <listitem><para>If that signal killed the command, or made <command>sandbox-shell</command> stop it.
        Breaking out with <keycombo><keycap>Ctrl</keycap><keycap>]</keycap></keycombo> counts as
        <constant>SIGHUP</constant>.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><constant>200</constant> to <constant>245</constant></term>

        <listitem><para>If the sandbox could not be set up, as listed in
        <citerefentry><refentrytitle>systemd.exec</refentrytitle><manvolnum>5</manvolnum></citerefentry>. For
        example, <constant>203</constant> stands for a program that cannot be executed and
        <constant>226</constant> for a mount that cannot be made. Only the message tells this from a command
        that exits with such a status.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><constant>1</constant></term>

        <listitem><para>For an error of <command>sandbox-shell</command> itself, a set-up that failed before
        there was a process, as for a missing <varname>EnvironmentFile=</varname>, an
        <varname>ExecCondition=</varname> that is not met, and a stand-in that gave way to the
        service.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><constant>0</constant></term>

        <listitem><para>If <option>--print</option>, <option>--explain=</option>, <option>--mounts</option>,
        <option>--why</option> or <option>--bisect</option> has an answer, whatever it is.</para></listitem>
      </varlistentry>
    </variablelist>
  </refsect1>

  <refsect1>
    <title>Environment</title>

    <para>None of the caller's variables reach the command, except for <varname>$TERM</varname> and those
    named with <option>-E</option>.</para>

    <variablelist>
      <varlistentry>
        <term><varname>$TERM</varname></term>

        <listitem><para>Passed to a command that runs on a terminal, unless the service sets
        it.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$XDG_RUNTIME_DIR</varname></term>

        <listitem><para>Where <option>--user</option> finds the manager.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$XDG_STATE_HOME</varname></term>
        <term><varname>$XDG_CACHE_HOME</varname></term>
        <term><varname>$XDG_CONFIG_HOME</varname></term>
        <term><varname>$XDG_DATA_HOME</varname></term>

        <listitem><para>Where <option>--user</option> looks for the directories of a service. They should be
        the same as for the manager.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_DEBUGGER</varname></term>

        <listitem><para>The default of <option>--debugger=</option>, in place of
        <command>gdb</command>.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$PATH</varname></term>

        <listitem><para>Where strace, the debugger and the pager are looked up.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_LOG_LEVEL</varname></term>

        <listitem><para>The least important messages to show: <literal>emerg</literal>,
        <literal>alert</literal>, <literal>crit</literal>, <literal>err</literal>,
        <literal>warning</literal>, <literal>notice</literal>, <literal>info</literal> (the default) or
        <literal>debug</literal>, or a number from 0 to 7. In a list such as
        <literal>debug,console:info</literal>, an item with a colon limits that target
        further.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_LOG_TARGET</varname></term>

        <listitem><para><literal>journal</literal> sends messages to the journal, and <literal>null</literal>
        discards them. With any other value they go to standard error, which is the target
        <literal>console</literal>. The report of <option>--why</option> is not a message, and neither is the
        complaint about an unknown option.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_LOG_COLOR</varname></term>
        <term><varname>$SYSTEMD_LOG_TIME</varname></term>
        <term><varname>$SYSTEMD_LOG_LOCATION</varname></term>

        <listitem><para>Booleans: whether messages on standard error are coloured by importance where colours
        are on (by default they are), and whether they begin with the time and with their place in the source
        code (by default they do not).</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_COLORS</varname></term>
        <term><varname>$NO_COLOR</varname></term>

        <listitem><para>Colours are on if standard output and standard error are both terminals,
        <varname>$TERM</varname> is set and is not <literal>dumb</literal>, and <varname>$NO_COLOR</varname>
        is not set. A boolean in <varname>$SYSTEMD_COLORS</varname> overrides all of that. So do
        <literal>16</literal>, <literal>256</literal> and <literal>24bit</literal>, which turn colours on and
        limit their number; <literal>auto-16</literal>, <literal>auto-256</literal> and
        <literal>auto-24bit</literal> only limit it. <option>--json=short</option> is never
        coloured.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_URLIFY</varname></term>

        <listitem><para>A boolean: whether the files in <option>--print</option> and the manual in
        <option>--help</option> are clickable links. By default they are where colours are
        on.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_PAGER</varname></term>
        <term><varname>$PAGER</varname></term>

        <listitem><para>The pager and its arguments. The first variable wins. The empty string and
        <literal>cat</literal> act like <option>--no-pager</option>; any other value is used only if
        <varname>$SYSTEMD_PAGERSECURE</varname> is set too. Otherwise, or if that pager cannot be run,
        <command>pager</command>, <command>less</command> and <command>more</command> are tried in turn, and
        without any of them the text is written out whole.</para>

        <para><option>--help</option>, <option>--print</option>, <option>--explain=</option>,
        <option>--mounts</option> and <option>--json=pretty</option> use the pager, if standard output and
        standard error are both terminals and <varname>$TERM</varname> is set and is not
        <literal>dumb</literal>.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_PAGERSECURE</varname></term>

        <listitem><para>A boolean. Most pagers can open files and start a shell, with the privileges of this
        program. If true, the pager gets <literal>LESSSECURE=1</literal>, which forbids that in
        <command>less</command>, and <command>pager</command> and <command>more</command> are not tried. A
        pager named in <varname>$SYSTEMD_PAGER</varname> or <varname>$PAGER</varname> is run all the same,
        and may ignore the request.</para>

        <para>If not set, this secure mode is on when <varname>$SUDO_UID</varname> is set, or when the
        effective user does not own the login session or there is none. A value that is not a boolean also
        turns it on, and does not count as set for <varname>$SYSTEMD_PAGER</varname> and
        <varname>$PAGER</varname>.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_LESS</varname></term>
        <term><varname>$SYSTEMD_LESSCHARSET</varname></term>

        <listitem><para>Passed to the pager as <varname>$LESS</varname> and <varname>$LESSCHARSET</varname>.
        The defaults are <literal>FRSXMK</literal> and, with UTF-8,
        <literal>utf-8</literal>.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$SYSTEMD_UTF8</varname></term>

        <listitem><para>A boolean: whether the terminal shows UTF-8. By default it is taken to, unless
        <varname>$LC_ALL</varname>, <varname>$LC_CTYPE</varname> or <varname>$LANG</varname> selects a locale
        with another encoding.</para></listitem>
      </varlistentry>

      <varlistentry>
        <term><varname>$COLUMNS</varname></term>
        <term><varname>$LINES</varname></term>

        <listitem><para>The table of <option>--mounts</option> is shortened to fit
        <varname>$COLUMNS</varname>, or else the measured width, when it goes straight to a terminal; never
        in a pager or a pipe. Both give the size of the command's terminal when there is none to
        measure.</para></listitem>
      </varlistentry>
    </variablelist>
  </refsect1>

  <refsect1>
    <title>Examples</title>

    <para>The examples use this <filename>/etc/systemd/system/app.service</filename>, which lists the network
    interfaces, and fails.</para>

    <programlisting id="example-unit">[Service]
Type=oneshot
DynamicUser=yes
StateDirectory=app
WorkingDirectory=%S/app
SetCredential=token:swordfish
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6
ExecStart=/usr/bin/python3 -c "import socket; socket.if_nameindex()"</programlisting>

    <example>
      <title>Look around as the service</title>

      <programlisting># sandbox-shell app
Sandbox of app.service, as dynamic user app: 5 settings apply.
…
[app.service] app:/var/lib/private/app$ cat $CREDENTIALS_DIRECTORY/token; echo
swordfish
[app.service] app:/var/lib/private/app$ touch /etc/x
touch: cannot touch '/etc/x': Read-only file system
[app.service] app:/var/lib/private/app$ exit 0
exit</programlisting>
    </example>

    <example>
      <title>Write to its state as its own user</title>

      <programlisting># echo restored | sandbox-shell -q app -- tee data
restored
# sandbox-shell -q app -- stat -c %U data
app</programlisting>
    </example>

    <example>
      <title>Find the line that makes it fail, and prove the fix</title>

      <programlisting># sandbox-shell --bisect app
…
app.service fails because of its sandbox.
  /usr/bin/python… was refused socket(AF_NETLINK): Address family not supported by protocol
  The address family AF_NETLINK is not allowed.
  /etc/systemd/system/app.service:7  RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6
It works with this drop-in (systemctl edit app.service):
  [Service]
  RestrictAddressFamilies=AF_NETLINK</programlisting>
    </example>

    <example>
      <title>Try a change without installing it</title>

      <programlisting># sandbox-shell -q --exec-start -p RestrictAddressFamilies=AF_NETLINK app; echo $?
0</programlisting>
    </example>

    <example>
      <title>Ask about a path</title>

      <programlisting># sandbox-shell --explain=/srv app
/srv, for app.service as user app:
  see      yes
  read     yes
  write    no
      /srv is on a mount that ProtectSystem= makes read-only.
      DynamicUser=yes implies ProtectSystem=strict.
…
  execute  yes</programlisting>
    </example>

    <example>
      <title>Trace the service from its first instruction</title>

      <programlisting># sandbox-shell -q --exec-start --strace='-e trace=socket' app
…
socket(AF_NETLINK, SOCK_RAW|SOCK_CLOEXEC, NETLINK_ROUTE) = -1 EAFNOSUPPORT …
…
+++ exited with 1 +++</programlisting>
    </example>

    <example>
      <title>Run a command under a few settings that belong to no service</title>

      <programlisting># printf 'User=nobody\nPrivateNetwork=yes\n' &gt;offline.conf
# sandbox-shell -q --file=offline.conf -- id -un
nobody</programlisting>
    </example>
  </refsect1>

  <refsect1>
    <title>See Also</title>

    <para><citerefentry><refentrytitle>systemd</refentrytitle><manvolnum>1</manvolnum></citerefentry>,
    <citerefentry><refentrytitle>systemd-analyze</refentrytitle><manvolnum>1</manvolnum></citerefentry>,
    <citerefentry><refentrytitle>systemd-run</refentrytitle><manvolnum>1</manvolnum></citerefentry>,
    <citerefentry><refentrytitle>systemd.service</refentrytitle><manvolnum>5</manvolnum></citerefentry>,
    <citerefentry><refentrytitle>systemd.exec</refentrytitle><manvolnum>5</manvolnum></citerefentry>,
    <citerefentry><refentrytitle>systemd.resource-control</refentrytitle><manvolnum>5</manvolnum></citerefentry>,
    <citerefentry><refentrytitle>nsenter</refentrytitle><manvolnum>1</manvolnum></citerefentry></para>
  </refsect1>

</refentry>
