from minfsm.cli import main

main()
