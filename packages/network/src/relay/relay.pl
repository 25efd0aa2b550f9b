# The relay of one sandbox. It holds the sockets that the sandbox's connections are redirected to, and carries their
# bytes over its standard streams, in the frames that frames.ts describes. It decides nothing and parses nothing that a
# clone sends. It is in the sandbox's network namespace only, so a clone can neither see nor signal it.
#
# Outside a container it also has an IPC channel, on which the runner hands it connected sockets. It joins each to its
# connection as a peer, which is twice as fast as frames and costs the runner nothing.
#
# It is Perl because Node cannot join a namespace or speak netlink, and the machines that have git have Perl. Loading a
# module would double its start-up time and its memory, so Linux's constants are spelt out.
use strict;

my ($START, $NETLINK, $CONNECT, $REPLY, $ACCEPTED, $DATA, $END, $RESET, $CREDIT, $DATAGRAM, $UNANSWERED) = 1 .. 11;
my ($HEADER_BYTES, $READ_BYTES, $PASS_ON_BYTES, $WINDOW_BYTES) = (9, 64 << 10, 512 << 10, 1 << 20);
# Further connections wait to be accepted.
my $MAX_SOCKETS = 2048;

my ($AF_INET, $AF_INET6, $AF_NETLINK) = (2, 10, 16);
my ($SOCK_STREAM, $SOCK_DGRAM, $SOCK_RAW, $NONBLOCK, $F_SETFL) = (1, 2, 3, 0x800, 4);
my ($SOL_IP, $SOL_SOCKET, $SOL_TCP, $SOL_IPV6) = (0, 1, 6, 41);
my ($TCP_NODELAY, $SO_ERROR, $SO_LINGER, $SO_ATTACH_FILTER, $SO_MARK, $SO_ORIGINAL_DST) = (1, 4, 13, 26, 36, 80);
my ($EAGAIN, $EINPROGRESS, $NS_GET_USERNS) = (11, 115, 0xb701);

my (@listeners, $nameserver, $resets, $channel, $own_mark, %syscall, %netlink, %connections);
my ($input, $last_id) = ("", -1);

sub emit {
  my ($type, $id, $payload) = @_;
  my $frame = pack("C N N/a*", $type, $id, $payload);
  for (my $sent = 0; $sent < length $frame;) { $sent += syswrite(STDOUT, $frame, length $frame, $sent) // exit }
}

sub open_socket {
  my ($family, $type, $protocol) = @_;
  socket(my $socket, $family, $type | $NONBLOCK, $protocol) or return;
  return $socket;
}

# Joining the user namespace that owns a network namespace gives every capability over it, with no root.
sub join_network_of {
  my ($pid) = @_;
  open(my $network, "<", "/proc/$pid/ns/net") or die "cannot open the sandbox's network: $!\n";
  my $owner = ioctl($network, $NS_GET_USERNS, 0) or die "cannot find the sandbox's user namespace: $!\n";
  syscall($syscall{setns}, $_, 0) == 0 or die "cannot join the sandbox's network: $!\n" for $owner + 0, fileno $network;
}

sub start {
  my ($mark, $ipv4, $ipv6, $filter, $pid, @numbers) = unpack("N a16 a28 N/a N*", shift);
  if ($pid) {
    @syscall{qw(setns recvmsg)} = @numbers;
    join_network_of($pid);
    open($channel, "+<&=", $ENV{NODE_CHANNEL_FD}) or die "cannot take sockets: $!\n";
  }
  $own_mark = pack("L", $mark);
  for ([$AF_INET, $SOL_IP, $ipv4], [$AF_INET6, $SOL_IPV6, $ipv6]) {
    my ($family, $level, $address) = @$_;
    my $socket = open_socket($family, $SOCK_STREAM, 0);
    if ($socket && bind($socket, $address) && listen($socket, 4096)) { push @listeners, [$socket, $level] }
    elsif ($family == $AF_INET) { die "cannot listen: $!\n" }
  }
  $nameserver = open_socket($AF_INET, $SOCK_DGRAM, 0);
  bind($nameserver, $ipv4) or die "cannot listen: $!\n";
  $resets = open_socket($AF_INET, $SOCK_RAW, $SOL_TCP) or die "cannot open a raw socket: $!\n";
  setsockopt($resets, $SOL_SOCKET, $SO_ATTACH_FILTER, pack("S x![P] P", length($filter) / 8, $filter)) or die "$!\n";
}

# The kernel has acted by the time that `send` returns, and answers only a message that failed. Returns its errno.
sub netlink {
  my ($protocol, $messages) = unpack("C a*", shift);
  # The socket stays open, because closing it waits for the kernel to free what was replaced.
  my $socket = $netlink{$protocol} ||= open_socket($AF_NETLINK, $SOCK_RAW, $protocol) or return $! + 0;
  send($socket, $messages, 0) or return $! + 0;
  my $errno = 0;
  while (defined recv($socket, my $answer, 4096, 0)) { $errno ||= -unpack("x16 l", $answer) }
  return $errno;
}

sub add {
  my ($id, $socket) = @_;
  setsockopt($socket, $SOL_TCP, $TCP_NODELAY, 1);
  return $connections{$id} = { id => $id, socket => $socket, credit => 0, queue => "", written => 0 };
}

sub accept_on {
  my ($listener, $level) = @_;
  accept(my $socket, $listener) or return;
  my $destination = getsockopt($socket, $level, $SO_ORIGINAL_DST) or return;
  fcntl($socket, $F_SETFL, $NONBLOCK);
  add($last_id = ($last_id + 2) % 2**32, $socket);
  emit($ACCEPTED, $last_id, $destination);
}

sub connect_to {
  my ($id, $address) = @_;
  my $socket = open_socket(unpack("S", $address), $SOCK_STREAM, 0);
  my $has_begun =
    $socket && setsockopt($socket, $SOL_SOCKET, $SO_MARK, $own_mark) && (connect($socket, $address) || $! == $EINPROGRESS);
  if ($has_begun) { add($id, $socket)->{is_connecting} = 1 } else { emit($REPLY, $id, pack("N", $! + 0)) }
}

sub finish_connecting {
  my ($connection) = @_;
  my $errno = unpack("l", getsockopt($connection->{socket}, $SOL_SOCKET, $SO_ERROR));
  $connection->{is_connecting} = 0;
  delete $connections{ $connection->{id} } if $errno;
  emit($REPLY, $connection->{id}, pack("N", $errno));
}

# The peer gets a reset, so that it does not take what it has received for the whole.
sub abort {
  my ($connection) = @_;
  syswrite($connection->{socket}, $connection->{queue});
  setsockopt($connection->{socket}, $SOL_SOCKET, $SO_LINGER, pack("l l", 1, 0));
  delete $connections{ $connection->{id} };
}

sub cut_off {
  my ($connection) = @_;
  abort($connection);
  return emit($RESET, $connection->{id}, "") if !defined $connection->{peer};
  abort($_) for peer_of($connection) || ();
}

sub fail_to_read { cut_off(@_) if $! != $EAGAIN }

# A server may answer and close before it has read the whole request, as with a 413. That answer is passed on first.
sub fail_to_write {
  my ($connection) = @_;
  return if $! == $EAGAIN;
  my $peer = peer_of($connection);
  if (sysread($connection->{socket}, my $answer, $PASS_ON_BYTES)) {
    if    ($peer)                        { $peer->{queue} .= $answer }
    elsif (!defined $connection->{peer}) { emit($DATA, $connection->{id}, $answer) }
  }
  cut_off($connection);
}

# Node sends one line of JSON with each socket, and waits for this answer before it sends the next.
sub take_socket {
  my ($line, $control) = ("\0" x 256, "\0" x 24);
  my $vector = pack("P Q", $line, length $line);
  my $message = pack("x16 P Q P Q x8", $vector, 1, $control, length $control);
  syscall($syscall{recvmsg}, fileno $channel, $message, 0) > 0 or exit;
  syswrite($channel, qq({"cmd":"NODE_HANDLE_ACK"}\n));
  my ($id) = $line =~ /"msg":(\d+)/;
  my ($has_socket, $descriptor) = unpack("Q x8 l", $control);
  my $connection = $connections{$id};
  return $connection && abort($connection) if !$has_socket;
  open(my $socket, "+<&=", $descriptor);
  return if !$connection;
  add($connection->{peer} = "outside $id", $socket)->{peer} = $id;
}

sub peer_of { defined $_[0]{peer} && $connections{ $_[0]{peer} } }

sub pass_on {
  my ($connection, $peer) = @_;
  my $count = sysread($connection->{socket}, $peer->{queue}, $PASS_ON_BYTES) // return fail_to_read($connection);
  $connection->{is_read} = $peer->{is_ending} = $count == 0;
  flush($peer) if $count;
}

sub may_read {
  my ($connection) = @_;
  my $peer = peer_of($connection);
  return 0 if $connection->{is_read} || $connection->{is_connecting};
  return $peer ? !length $peer->{queue} : $connection->{credit} > 0;
}

sub receive {
  my ($connection) = @_;
  my $peer = peer_of($connection);
  return pass_on($connection, $peer) if $peer;
  my $count = sysread($connection->{socket}, my $bytes, $READ_BYTES) // return fail_to_read($connection);
  $connection->{credit} -= $count;
  $connection->{is_read} = $count == 0;
  emit($count ? $DATA : $END, $connection->{id}, $bytes);
}

sub flush {
  my ($connection) = @_;
  my $count = syswrite($connection->{socket}, $connection->{queue}) // return fail_to_write($connection);
  substr($connection->{queue}, 0, $count, "");
  return if defined $connection->{peer} || ($connection->{written} += $count) < $WINDOW_BYTES / 4;
  emit($CREDIT, $connection->{id}, pack("N", $connection->{written}));
  $connection->{written} = 0;
}

sub close_if_done {
  my ($connection) = @_;
  return if !$connection->{is_ending} || length $connection->{queue};
  shutdown($connection->{socket}, 1) if !$connection->{is_shut}++;
  delete $connections{ $connection->{id} } if $connection->{is_read};
}

sub receive_query {
  my $sender = recv($nameserver, my $query, 4096, 0) or return;
  emit($DATAGRAM, 0, $sender . $query);
}

# The socket's filter lets through only the resets with which a closed port answers. Each has that port as its source.
sub report_resets {
  for (1 .. 256) {
    recv($resets, my $packet, 40, 0) // return;
    emit($UNANSWERED, unpack("x20 n", $packet), "");
  }
}

sub obey {
  my ($type, $id, $payload) = @_;
  my $connection = $connections{$id};
  if    ($type == $START)    { start($payload) }
  elsif ($type == $NETLINK)  { emit($REPLY, $id, pack("N", length $payload && netlink($payload))) }
  elsif ($type == $CONNECT)  { connect_to($id, $payload) }
  elsif ($type == $DATAGRAM) { send($nameserver, substr($payload, 16), 0, substr($payload, 0, 16)) }
  elsif (!$connection)       { return }
  elsif ($type == $DATA)     { $connection->{queue} .= $payload }
  elsif ($type == $CREDIT)   { $connection->{credit} += unpack("N", $payload) }
  elsif ($type == $END)      { $connection->{is_ending} = 1 }
  elsif ($type == $RESET)    { abort($connection) }
}

sub read_frames {
  sysread(STDIN, $input, $WINDOW_BYTES, length $input) or exit;
  my $at = 0;
  while (length $input >= $at + $HEADER_BYTES) {
    my ($type, $id, $length) = unpack("C N N", substr($input, $at, $HEADER_BYTES));
    last if length $input < $at + $HEADER_BYTES + $length;
    obey($type, $id, substr($input, $at + $HEADER_BYTES, $length));
    $at += $HEADER_BYTES + $length;
  }
  $input = substr($input, $at);
}

$0 = "roslin relay";
$SIG{PIPE} = "IGNORE";
while (1) {
  my ($readable, $writable) = ("", "");
  my @accepting = keys %connections < $MAX_SOCKETS ? @listeners : ();
  vec($readable, fileno $_, 1) = 1 for \*STDIN, grep({ $_ } $nameserver, $resets, $channel), map { $_->[0] } @accepting;
  for (values %connections) {
    vec($readable, fileno $_->{socket}, 1) = may_read($_);
    vec($writable, fileno $_->{socket}, 1) = $_->{is_connecting} || length $_->{queue} > 0;
  }
  select($readable, $writable, undef, undef) > 0 or next;
  my $is_set = sub { $_[1] && vec($_[0], fileno $_[1], 1) };

  report_resets() if $is_set->($readable, $resets);
  receive_query() if $is_set->($readable, $nameserver);
  take_socket() if $is_set->($readable, $channel);
  read_frames() if vec($readable, 0, 1);
  for my $id (keys %connections) {
    my $connection = $connections{$id} or next;
    my $socket = $connection->{socket};
    finish_connecting($connection) if $connection->{is_connecting} && $is_set->($writable, $socket);
    flush($connection) if length $connection->{queue};
    receive($connection) if $is_set->($readable, $socket) && $connections{$id};
  }
  close_if_done($connections{$_}) for keys %connections;
  accept_on(@$_) for grep { $is_set->($readable, $_->[0]) } @accepting;
}
